// A stand-in for the EAAI-21 framework, with just the names that the bridge looks for, and a player that audits it.
import java.util.*;

class Card {
    public static Card[] allCards = new Card[52];
    static {
        for (int id = 0; id < 52; id++) allCards[id] = new Card(id);
    }
    final int rank, suit;

    Card(int id) {
        rank = id % 13;
        suit = id / 13;
    }

    public String toString() {
        return "" + "A23456789TJQK".charAt(rank) + "CHSD".charAt(suit);
    }
}

interface Framework {
    interface GinRummyPlayer {
        void startGame(int own, int first, Card[] cards);
        boolean willDrawFaceUpCard(Card card);
        void reportDraw(int seat, Card card);
        Card getDiscard();
        void reportDiscard(int seat, Card card);
        ArrayList<ArrayList<Card>> getFinalMelds();
        void reportFinalMelds(int seat, ArrayList<ArrayList<Card>> melds);
        void reportLayoff(int seat, Card card, ArrayList<Card> meld);
        void reportFinalHand(int seat, ArrayList<Card> hand);
        void reportScores(int[] scores);
    }
}

public class Bookkeeper implements Framework.GinRummyPlayer {
    int own, knocker, draws, discards;
    Card drawn, top;
    Set<Card> hand;
    int[] scores = new int[2], deadwood = new int[2];

    static void expect(boolean holds, String what) {
        if (!holds) throw new AssertionError(what);
    }

    static int points(Collection<Card> cards) {
        return cards.stream().mapToInt(card -> Math.min(card.rank + 1, 10)).sum();
    }

    long alike(Card card) {
        return hand.stream().filter(other -> other.rank == card.rank).count();
    }

    public void startGame(int own, int first, Card[] cards) {
        System.out.println("noise");
        this.own = own;
        hand = new LinkedHashSet<>(Arrays.asList(cards));
        knocker = -1;
        draws = discards = deadwood[0] = deadwood[1] = 0;
        top = null;
        expect(hand.size() == 10, "ten cards");
    }

    public boolean willDrawFaceUpCard(Card card) {
        expect(top == null || top == card, "the top card");
        return alike(card) >= 2;
    }

    public void reportDraw(int seat, Card card) {
        expect(draws++ == discards, "one draw a turn");
        expect(seat == own ? hand.add(drawn = card) : card == null || top == null || card == top, "the card drawn");
    }

    public Card getDiscard() {
        return hand.stream().filter(card -> card != drawn).min(Comparator.comparingLong(card -> 13 * alike(card) - card.rank)).get();
    }

    public void reportDiscard(int seat, Card card) {
        expect(++discards == draws && hand.remove(top = card) == (seat == own), "one discard a turn");
    }

    public ArrayList<ArrayList<Card>> getFinalMelds() {
        Map<Integer, ArrayList<Card>> sets = new TreeMap<>();
        List<Card> loose = new ArrayList<>();
        for (Card card : hand) (alike(card) < 3 ? loose : sets.computeIfAbsent(card.rank, rank -> new ArrayList<>())).add(card);
        return knocker < 0 && points(loose) > 10 ? null : new ArrayList<>(sets.values());
    }

    public void reportFinalMelds(int seat, ArrayList<ArrayList<Card>> melds) {
        if (knocker < 0) knocker = seat;
        for (ArrayList<Card> meld : melds) deadwood[seat] -= points(meld);
    }

    public void reportLayoff(int seat, Card card, ArrayList<Card> meld) {
        expect(seat != knocker && meld.size() >= 3 && !meld.contains(card), "a lay-off");
        deadwood[seat] -= points(List.of(card));
    }

    public void reportFinalHand(int seat, ArrayList<Card> cards) {
        expect(cards.size() == 10 && (seat != own || hand.containsAll(cards)), "the final hand");
        deadwood[seat] += points(cards);
    }

    public void reportScores(int[] reported) {
        if (knocker >= 0) {
            int lead = deadwood[1 - knocker] - deadwood[knocker];
            if (deadwood[knocker] == 0 || lead > 0) scores[knocker] += lead + (deadwood[knocker] == 0 ? 25 : 0);
            else scores[1 - knocker] += 25 - lead;
        }
        expect(Arrays.equals(scores, reported), "the scores");
    }
}
