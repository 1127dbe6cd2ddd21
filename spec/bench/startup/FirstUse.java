package startup;

import java.util.List;

/** The first lambda, stream, concatenation, record and String.format, each of which sets up its machinery. */
public class FirstUse {
    record Word(String text, int length) {}

    public static void main(String[] args) {
        List<Word> words = List.of("eden", "survivor", "old").stream().map(text -> new Word(text, text.length())).toList();
        System.out.println("words: " + words + String.format(" (%d)", words.size()));
    }
}
