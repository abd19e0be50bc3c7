// A bot as a program: `rummysim simulate "exec:java examples/Bot.java" greedy`. See docs/protocol.md.
// It needs Java 11 or later, and no library.
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

public class Bot {
    static final String RANKS = "A23456789TJQK";

    @SuppressWarnings("unchecked")
    static String choose(Map<String, Object> question) {
        List<String> legal = (List<String>) question.get("legal");
        if (legal.contains("draw stock") && legal.contains("draw discard")) {
            List<String> hand = (List<String>) question.get("hand"), discards = (List<String>) question.get("discards");
            char top = discards.get(discards.size() - 1).charAt(0);
            return hand.stream().filter(card -> card.charAt(0) == top).count() >= 2 ? "draw discard" : "draw stock";
        }
        List<String> lays = new ArrayList<>(legal);
        lays.removeIf(move -> move.startsWith("discard"));
        if (!lays.isEmpty()) return Collections.max(lays, Comparator.comparingInt(String::length));
        return Collections.max(legal, Comparator.comparingInt(move -> RANKS.indexOf(move.charAt(move.length() - 2))));
    }

    @SuppressWarnings("unchecked")
    public static void main(String[] arguments) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = input.readLine()) != null; ) {
            Map<String, Object> message = (Map<String, Object>) new Json(line).value();
            if (message.get("type").equals("move")) {
                System.out.println(choose(message));
                System.out.flush();
            }
        }
    }

    /** Reads sound JSON into Map, List, String, Double, Boolean and null. */
    static class Json {
        private final String text;
        private int at = 0;

        Json(String text) {
            this.text = text;
        }

        /** The next character that is no space or separator. */
        private char peek() {
            while (" ,:".indexOf(text.charAt(at)) >= 0) at++;
            return text.charAt(at);
        }

        Object value() {
            char first = peek();
            int start = at++;
            if (first == '"') return string();
            if (first == '[') {
                List<Object> items = new ArrayList<>();
                while (peek() != ']') items.add(value());
                at++;
                return items;
            }
            if (first == '{') {
                Map<String, Object> members = new LinkedHashMap<>();
                while (peek() != '}') members.put((String) value(), value());
                at++;
                return members;
            }
            while (",]} ".indexOf(text.charAt(at)) < 0) at++;
            if (first == 'n') return null;
            if (first == 't' || first == 'f') return first == 't';
            return Double.valueOf(text.substring(start, at));
        }

        private String string() {
            StringBuilder letters = new StringBuilder();
            for (char letter; (letter = text.charAt(at++)) != '"'; letters.append(letter)) {
                if (letter != '\\') continue;
                letter = text.charAt(at++);
                int known = "bfnrt".indexOf(letter);
                if (known >= 0) letter = "\b\f\n\r\t".charAt(known);
                else if (letter == 'u') letter = (char) Integer.parseInt(text.substring(at, at += 4), 16);
            }
            return letters.toString();
        }
    }
}
