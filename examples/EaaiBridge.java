// Lets a player of the EAAI-21 gin rummy framework play here unchanged. See docs/protocol.md.
//   rummysim simulate "exec:java -cp CLASSES examples/EaaiBridge.java ginrummy.SimpleGinRummyPlayer" greedy --rules gin
// CLASSES is your own copy of the framework and the player, compiled. Both are found by reflection.
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

public class EaaiBridge {
    static final Pattern CARD = Pattern.compile("\\b[A2-9TJQK][cdhs]\\b");
    // Under other values of these rules, the framework's players would knock when they may not.
    static final String[] NEEDED_RULES = {"game=\"gin\"", "hand_size=10", "knock_limit=10", "oklahoma=false", "ace_points=1"};

    final Constructor<?> newPlayer;
    final Map<String, Method> methods = new HashMap<>();
    final Map<String, Object> deck = new HashMap<>();
    Class<?> cardClass;
    Object player;
    int seat;

    // The hand so far.
    boolean dealt, knocked, shown;
    int told, mover;
    final List<Object> pile = new ArrayList<>();
    final List<ArrayList<Object>> table = new ArrayList<>();
    final List<ArrayList<ArrayList<Object>>> melds = List.of(new ArrayList<>(), new ArrayList<>());
    final List<ArrayList<Object>> laid = List.of(new ArrayList<>(), new ArrayList<>());
    final List<Object[]> layoffs = new ArrayList<>();

    EaaiBridge(String className) throws ReflectiveOperationException {
        Class<?> playerClass = Class.forName(className);
        newPlayer = playerClass.getDeclaredConstructor();
        newPlayer.setAccessible(true);
        for (Class<?> type = playerClass; type != null; type = type.getSuperclass()) findMethods(type);
        if (methods.isEmpty()) quit(className + " does not implement GinRummyPlayer.");
        cardClass = methods.get("getDiscard").getReturnType();
        for (Object card : (Object[]) cardClass.getField("allCards").get(null)) deck.put(name(card), card);
    }

    void findMethods(Class<?> type) {
        if (type.getSimpleName().equals("GinRummyPlayer")) for (Method method : type.getMethods()) methods.put(method.getName(), method);
        for (Class<?> base : type.getInterfaces()) findMethods(base);
    }

    static void quit(String reason) {
        System.err.println(reason);
        System.exit(2);
    }

    /** The JSON text of a key's value. No message has lists more than two deep, or brackets in its text. */
    static String field(String message, String key) {
        Matcher found = Pattern.compile("\"" + key + "\": (\\[(?:[^\\[\\]]++|\\[[^\\]]*+])*+]|\"[^\"]*+\"|[^,}]++)").matcher(message);
        return found.find() ? found.group(1) : "";
    }

    static int number(String message, String key) {
        return Integer.parseInt(field(message, key));
    }

    static String name(Object card) {
        String text = String.valueOf(card);
        return text.substring(0, 1) + text.substring(1).toLowerCase(Locale.ROOT);
    }

    ArrayList<Object> cards(String text) {
        return CARD.matcher(text).results().map(MatchResult::group).map(deck::get).collect(Collectors.toCollection(ArrayList::new));
    }

    Object call(String method, Object... arguments) throws ReflectiveOperationException {
        return methods.get(method).invoke(player, arguments);
    }

    void startGame(String message) throws ReflectiveOperationException {
        for (String rule : NEEDED_RULES) {
            String[] parts = rule.split("=");
            if (!field(message, parts[0]).equals(parts[1])) quit("The framework's players need the rule " + rule + ". Use --rules gin.");
        }
        player = newPlayer.newInstance();
        seat = number(message, "seat");
        dealt = false;
    }

    void startHand(String message) throws ReflectiveOperationException {
        Object[] hand = cards(field(message, "hand")).toArray((Object[]) Array.newInstance(cardClass, 0));
        mover = 1 - number(message, "dealer");
        dealt = true;
        knocked = shown = false;
        told = 0;
        for (List<?> list : List.of(pile, table, layoffs, melds.get(0), melds.get(1), laid.get(0), laid.get(1))) list.clear();
        pile.addAll(cards(field(message, "upcard")));
        call("startGame", seat, mover, hand);
    }

    void report(String move) throws ReflectiveOperationException {
        ArrayList<Object> cards = cards(move);
        Object card = cards.isEmpty() ? null : cards.get(0);
        if (move.startsWith("draw")) {
            call("reportDraw", mover, move.equals("draw discard") ? pile.remove(pile.size() - 1) : card);
        } else if (move.startsWith("meld")) {
            table.add(new ArrayList<>(cards));
            melds.get(mover).add(cards);
            laid.get(mover).addAll(cards);
        } else if (move.startsWith("layoff")) {
            ArrayList<Object> meld = table.get(Integer.parseInt(move.substring(move.lastIndexOf(' ') + 1)));
            layoffs.add(new Object[] {mover, card, new ArrayList<>(meld)});
            meld.add(card);
            laid.get(mover).add(card);
        } else if (move.equals("pass")) {
            if (knocked) call("reportFinalMelds", mover, new ArrayList<>(melds.get(mover)));
            for (Object[] layoff : layoffs) call("reportLayoff", layoff);
        } else {
            knocked = move.startsWith("knock");
            if (card != null) pile.add(card);
            if (card != null && mover != seat) call("reportDiscard", mover, card);
        }
        if (move.equals("pass") || move.startsWith("discard")) mover = 1 - mover;
    }

    void catchUp(String message) throws ReflectiveOperationException {
        String text = field(message, "moves").replace("\"", "");
        String[] moves = text.isEmpty() ? new String[0] : text.split("; ");
        while (told < moves.length) report(moves[told++]);
    }

    static String meldMoves(Object melds) {
        StringBuilder moves = new StringBuilder();
        for (Object meld : (List<?>) melds) {
            moves.append(((List<?>) meld).stream().map(EaaiBridge::name).collect(Collectors.joining(" ", "meld ", "; ")));
        }
        return moves.toString();
    }

    String answer(String message) throws ReflectiveOperationException {
        if (!dealt) startHand(message);
        catchUp(message);
        String legal = field(message, "legal"), phase = field(message, "phase");
        if (phase.contains("draw")) {
            boolean offered = legal.contains("draw discard") && number(message, "stock") > 2;
            if (offered && (Boolean) call("willDrawFaceUpCard", pile.get(pile.size() - 1))) return "draw discard";
            return legal.contains("pass") ? "pass" : "draw stock";
        }
        if (phase.contains("play")) {
            Object card = call("getDiscard");
            call("reportDiscard", seat, card);
            Object melds = call("getFinalMelds");
            return melds == null ? "discard " + name(card) : "knock " + name(card) + "; " + meldMoves(melds) + "pass";
        }
        if (!shown) {
            shown = true;
            Object melds = call("getFinalMelds");
            if (melds != null && !((List<?>) melds).isEmpty()) return meldMoves(melds);
        }
        // The framework lays off for its players.
        Matcher layoff = Pattern.compile("layoff \\w+ \\d+").matcher(legal);
        return layoff.find() ? layoff.group() : "pass";
    }

    void endHand(String message) throws ReflectiveOperationException {
        if (!dealt) return;
        catchUp(message);
        String[] left = field(message, "hands").split("], "), scores = field(message, "scores").split("\\D+");
        for (int holder = 0; holder < 2; holder++) {
            ArrayList<Object> hand = cards(left[holder]);
            hand.addAll(laid.get(holder));
            call("reportFinalHand", holder, hand);
        }
        call("reportScores", (Object) new int[] {Integer.parseInt(scores[1]), Integer.parseInt(scores[2])});
        dealt = false;
    }

    public static void main(String[] arguments) throws Exception {
        if (arguments.length != 1) quit("Give the player's class, such as ginrummy.SimpleGinRummyPlayer.");
        PrintStream answers = System.out;
        System.setOut(System.err); // What a player prints is no answer.
        EaaiBridge bridge = null;
        try {
            bridge = new EaaiBridge(arguments[0]);
        } catch (ClassNotFoundException | NoClassDefFoundError error) {
            quit("There is no class " + error.getMessage() + ". Give its package too, and its folder with java -cp.");
        } catch (NoSuchMethodException error) {
            quit(arguments[0] + " needs a constructor without arguments.");
        }
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = input.readLine()) != null; ) {
            String type = field(line, "type");
            if (type.equals("\"game\"")) bridge.startGame(line);
            if (type.equals("\"hand_end\"")) bridge.endHand(line);
            if (type.equals("\"move\"")) {
                answers.println(bridge.answer(line));
                answers.flush();
            }
        }
    }
}
