import java.util.Random;

/** Tides SEED MEGABYTES: what is live rises to that much and falls again, twice, amid garbage and calls of System.gc(). */
public class Tides {
    static final int UNIT = 256 << 10;

    public static void main(String[] args) {
        Random random = new Random(Integer.parseInt(args[0]));
        byte[][] slots = new byte[Integer.parseInt(args[1]) * 2][];
        for (int tide = 0; tide < 4; tide++) {
            for (int i = 0; i < slots.length * 3; i++) {
                byte[] array = new byte[UNIT * (1 + random.nextInt(3))];
                slots[random.nextInt(slots.length)] = tide % 2 == 0 || i % 8 == 0 ? array : null;
                array = null;
                if (i % slots.length == 0) System.gc();
            }
        }
        try {
            slots[0] = new byte[(int) Runtime.getRuntime().maxMemory()];
        } catch (OutOfMemoryError e) {
            System.out.println("what can never fit leaves ".concat(Long.toString(Runtime.getRuntime().totalMemory() >> 10)).concat("K"));
        }
    }
}
