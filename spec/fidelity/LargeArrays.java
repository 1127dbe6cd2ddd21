import java.util.Random;

/** Allocates arrays of random sizes up to a limit, and keeps each in one of a few slots until that is reused. */
public class LargeArrays {
    public static void main(String[] args) {
        Random random = new Random(Integer.parseInt(args[0]));
        int megabytes = Integer.parseInt(args[1]);
        byte[][] slots = new byte[Integer.parseInt(args[2])][];
        try {
            for (int i = 0; i < 60; i++) slots[random.nextInt(slots.length)] = new byte[1 + random.nextInt(megabytes) << 20];
        } catch (OutOfMemoryError e) {
            slots = null;
            System.out.println(e);
        }
    }
}
