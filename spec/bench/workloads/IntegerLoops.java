package workloads;

/** A sieve, and a hash of long arithmetic. */
public class IntegerLoops {
    static int countPrimes(int limit) {
        boolean[] composite = new boolean[limit];
        int count = 0;
        for (int n = 2; n < limit; n++) {
            if (composite[n]) continue;
            count++;
            for (int multiple = 2 * n; multiple < limit; multiple += n) composite[multiple] = true;
        }
        return count;
    }

    static long scramble(long state, int rounds) {
        for (int i = 0; i < rounds; i++) {
            state ^= state << 13;
            state ^= state >>> 7;
            state = state * 31 + i % 7;
        }
        return state;
    }

    public static void main(String[] args) {
        long answer = 0;
        for (int round = 0; round < 60; round++) answer = scramble(answer + countPrimes(500_000 + round), 500_000);
        System.out.println(answer);
    }
}
