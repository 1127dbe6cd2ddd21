package workloads;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingLong;

import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Stream pipelines and composed lambdas. */
public class Streams {
    record Sale(int shop, long cents) {}

    public static void main(String[] args) {
        List<Sale> sales = IntStream.range(0, 10_000).mapToObj(i -> new Sale(i % 37, i * 7919L % 1000)).toList();
        long answer = 0;
        for (int round = 0; round < 45; round++) {
            int floor = round;
            answer += sales.stream().filter(sale -> sale.cents() > floor).collect(groupingBy(Sale::shop, summingLong(Sale::cents))).get(5);
            IntUnaryOperator shift = n -> n + floor;
            answer += IntStream.range(0, 10_000).map(shift.andThen(n -> n * 3)).filter(n -> n % 2 == 0).asLongStream().sum();
            answer += sales.stream().map(Sale::cents).reduce(0L, Long::max);
        }
        System.out.println(answer);
    }
}
