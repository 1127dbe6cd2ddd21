import java.util.*;

/** Builds an index of words, and replaces it with a new one for as many rounds as its argument says. */
public class Catalogue {
    static Map<String, List<Integer>> index;

    static void build(Map<String, List<Integer>> into, int entries) {
        for (int i = 0; i < entries; i++) {
            String word = "word".concat(Integer.toString(i % 20_000));
            if (!into.containsKey(word)) into.put(word, new ArrayList<>());
            into.get(word).add(i);
        }
    }

    public static void main(String[] args) {
        for (int round = Integer.parseInt(args[0]); round > 0; round--) {
            index = new HashMap<>();
            build(index, Integer.parseInt(args[1]));
        }
    }
}
