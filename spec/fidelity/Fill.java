import java.util.*;

/** Fills the heap with one kind of thing, and prints how many it held. */
public class Fill {
    static Object held;
    Object next;

    public static void main(String[] args) {
        Random random = new Random(1);
        List<Object> list = new ArrayList<>();
        Map<Integer, String> map = new HashMap<>();
        int kind = List.of("nodes", "list", "map", "arrays", "exceptions").indexOf(args[0]), count = 0;
        try {
            for (; ; count++) {
                switch (kind) {
                    case 0 -> {
                        Fill node = new Fill();
                        node.next = held;
                        held = node;
                    }
                    case 1 -> list.add(new Object());
                    case 2 -> map.put(count, Integer.toString(count));
                    case 3 -> list.add(new byte[random.nextInt(200_000)]);
                    default -> list.add(new Exception());
                }
            }
        } catch (OutOfMemoryError e) {
            held = list = null;
            map = null;
            System.out.println(count);
        }
    }
}
