package unseen;

import java.util.Comparator;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Splits text with a regular expression, and ranks its words. */
public class Words {
    public static void main(String[] args) {
        Random random = new Random(3);
        StringBuilder text = new StringBuilder();
        for (int word = 0; word < 50_000; word++) {
            for (int letters = 1 + random.nextInt(4); letters > 0; letters--) text.append((char) ('A' + random.nextInt(9)));
            text.append(word % 9 == 0 ? ",\n" : " ");
        }
        Map<String, Integer> counts = new TreeMap<>();
        for (String word : Pattern.compile("[^\\p{L}]+").split(text)) counts.merge(word.toLowerCase(), 1, Integer::sum);
        counts.entrySet().stream()
            .sorted(Map.Entry.<String, Integer>comparingByValue(Comparator.reverseOrder()))
            .limit(3)
            .forEach(System.out::println);
    }
}
