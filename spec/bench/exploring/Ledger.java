import java.util.*;

/** Keeps as many entries as its argument says, and makes little garbage. */
public class Ledger {
    record Entry(long amount, byte[] note) {}

    public static void main(String[] args) {
        Map<Integer, Entry> entries = new HashMap<>();
        for (int i = Integer.parseInt(args[0]); i > 0; i--) entries.put(i, new Entry(i, new byte[200]));
    }
}
