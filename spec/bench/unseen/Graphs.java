package unseen;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;

/** Shortest paths in a random graph. */
public class Graphs {
    record Edge(int to, int weight) {}

    record Visit(int node, long distance) implements Comparable<Visit> {
        public int compareTo(Visit other) {
            return Long.compare(distance, other.distance);
        }
    }

    static long[] distances(List<List<Edge>> graph, int start) {
        long[] best = new long[graph.size()];
        Arrays.fill(best, Long.MAX_VALUE);
        PriorityQueue<Visit> queue = new PriorityQueue<>(List.of(new Visit(start, 0)));
        while (!queue.isEmpty()) {
            Visit visit = queue.poll();
            if (visit.distance >= best[visit.node]) continue;
            best[visit.node] = visit.distance;
            for (Edge edge : graph.get(visit.node)) queue.add(new Visit(edge.to, visit.distance + edge.weight));
        }
        return best;
    }

    public static void main(String[] args) {
        Random random = new Random(7);
        List<List<Edge>> graph = new ArrayList<>();
        for (int node = 0; node < 10_000; node++) {
            graph.add(new ArrayList<>());
            for (int i = 0; i < 5; i++) graph.get(node).add(new Edge(random.nextInt(10_000), random.nextInt(100)));
        }
        for (int start = 0; start < 6; start++) System.out.println(distances(graph, start)[9_999]);
    }
}
