package workloads;

import java.util.Random;

/** Evaluates a tree of expressions: each call site sees several classes. */
public class VirtualDispatch {
    abstract static class Node {
        Node left, right;

        abstract int evaluate(int x);
    }

    static class Variable extends Node {
        int evaluate(int x) { return x; }
    }

    static class Sum extends Node {
        int evaluate(int x) { return left.evaluate(x) + right.evaluate(x + 1); }
    }

    static class Product extends Node {
        int evaluate(int x) { return left.evaluate(x) * (right.evaluate(x) | 1); }
    }

    static class Choice extends Node {
        int evaluate(int x) { return (left.evaluate(x) & 4) == 0 ? right.evaluate(x) : x; }
    }

    static Node grow(Random random, int depth) {
        if (depth == 0) return new Variable();
        Node node = new Node[] {new Sum(), new Product(), new Choice()}[random.nextInt(3)];
        node.left = grow(random, depth - 1);
        node.right = grow(random, depth - 1);
        return node;
    }

    public static void main(String[] args) {
        Node tree = grow(new Random(1), 8);
        long answer = 0;
        for (int x = 0; x < 100_000; x++) answer += tree.evaluate(x);
        System.out.println(answer);
    }
}
