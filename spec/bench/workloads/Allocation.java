package workloads;

/** Small objects and arrays that die young. */
public class Allocation {
    record Vector(int x, int y) {
        Vector plus(Vector other) {
            return new Vector(x + other.x, y ^ other.y);
        }
    }

    static class Cell {
        final int[] values;
        final Cell next;

        Cell(int[] values, Cell next) {
            this.values = values;
            this.next = next;
        }
    }

    public static void main(String[] args) {
        Vector sum = new Vector(0, 0);
        for (int round = 0; round < 3000; round++) {
            Cell list = null;
            for (int i = 0; i < 1000; i++) list = new Cell(new int[] {i, round}, list);
            for (; list != null; list = list.next) sum = sum.plus(new Vector(list.values[0], list.values[1] + sum.x));
        }
        System.out.println(sum.x() + sum.y());
    }
}
