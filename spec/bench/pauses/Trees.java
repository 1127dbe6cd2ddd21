// flags: -Xms96m -Xmx96m -Xmn16m
package pauses;

/** Short-lived trees, of which one is half built at each collection, beside one that lasts. */
public class Trees {
    record Tree(Tree left, Tree right) {
        static Tree of(int depth) {
            return depth == 0 ? new Tree(null, null) : new Tree(of(depth - 1), of(depth - 1));
        }

        int size() {
            return left == null ? 1 : 1 + left.size() + right.size();
        }
    }

    public static void main(String[] args) {
        Tree lasting = Tree.of(18);
        long nodes = 0;
        for (int round = 0; round < 120; round++) nodes += Tree.of(14 + round % 4).size();
        System.out.println(nodes + lasting.size());
    }
}
