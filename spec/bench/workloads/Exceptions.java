package workloads;

/** Exceptions with stack traces, thrown through several frames, by the program and by the VM. */
public class Exceptions {
    static int cleanups;

    static int descend(int depth, int value, int[] table) {
        if (depth == 0) {
            if (value % 3 == 0) throw new IllegalArgumentException("a multiple of three");
            return table[value % 8];
        }
        try {
            return descend(depth - 1, value, table) + 1;
        } finally {
            cleanups++;
        }
    }

    public static void main(String[] args) {
        int[] table = {1, 2, 3, 4, 5, 6};
        long answer = 0;
        for (int i = 0; i < 1_000_000; i++) {
            try {
                answer += descend(i % 5, i, table);
            } catch (IllegalArgumentException e) {
                answer += e.getMessage().length();
            } catch (IndexOutOfBoundsException e) {
                answer--;
            }
        }
        System.out.println(answer + cleanups);
    }
}
