package generated;

import java.nio.file.*;
import java.util.*;

/** Mutants FOLDER SEED COUNT changes a byte in each of COUNT copies of the class files in a folder, and prints what the VM makes of each. */
public class Mutants extends ClassLoader {
    static final List<Class<?>> accepted = new ArrayList<>();

    public static void main(String[] args) throws Exception {
        String[] names = new java.io.File(args[0]).list();
        Arrays.sort(names);
        Random random = new Random(Long.parseLong(args[1]));
        for (int i = 0; i < Integer.parseInt(args[2]); i++) {
            String name = names[i % names.length];
            byte[] bytes = Files.readAllBytes(Path.of(args[0], name));
            int at = random.nextInt(bytes.length);
            bytes[at] += (byte) (random.nextBoolean() ? random.nextInt(256) : random.nextInt(5) - 2);
            System.out.println(name + " with " + (bytes[at] & 255) + " at " + at + ": " + new Mutants().judge(bytes));
        }
    }

    String judge(byte[] bytes) {
        try {
            Class<?> mutant = defineClass(null, bytes, 0, bytes.length);
            mutant.getConstructors(); // which links it
            accepted.add(mutant);
            return "accepted";
        } catch (LinkageError | SecurityException refusal) {
            // One line of printable text, without the addresses in the names of loaders.
            return refusal.toString().split("\n")[0].replaceAll("[^ -~]", "?").replaceAll("@\\p{XDigit}+", "@");
        }
    }

    /** It may do anything but harm the VM. */
    static void run(int index) throws Exception {
        ((Runnable) accepted.get(index).getConstructor().newInstance()).run();
    }
}
