package workloads;

import java.util.*;

/** Boxed numbers in lists, hash maps and trees. */
public class Containers {
    public static void main(String[] args) {
        Random random = new Random(2);
        long answer = 0;
        for (int round = 0; round < 12; round++) {
            List<Integer> numbers = new ArrayList<>();
            for (int i = 0; i < 20_000; i++) numbers.add(random.nextInt(8000));
            Map<Integer, Long> counts = new HashMap<>();
            for (Integer n : numbers) counts.put(n, counts.getOrDefault(n, 0L) + 1);
            TreeMap<Integer, Long> ordered = new TreeMap<>(counts);
            Collections.sort(numbers);
            for (Map.Entry<Integer, Long> entry : ordered.headMap(numbers.get(9000)).entrySet()) {
                answer += entry.getKey() * entry.getValue();
            }
        }
        System.out.println(answer);
    }
}
