package generated;

/** What generated code allocates, reads, writes and calls. */
public class Node {
    public static int staticINT;
    public static long staticLONG;
    public static float staticFLOAT;
    public static double staticDOUBLE;
    public static Node staticNODE = new Node(1);
    public static int[] staticINTS = {1, 2, 3};
    public static final byte[] B = new byte[4];
    public static final char[] C = new char[4];
    public static final short[] S = new short[4];
    public static final long[] J = new long[4];
    public static final float[] F = new float[4];
    public static final double[] D = new double[4];

    public int INT;
    public long LONG;
    public float FLOAT;
    public double DOUBLE;
    public Node NODE = this;
    public int[] INTS = new int[3];

    public static class Leaf extends Node {
        public Leaf(int value) { super(~value); }

        @Override public int getINT() { return -INT; }
    }

    public Node(int value) { INT = value; }

    public int getINT() { return INT; }
    public long getLONG() { return LONG; }
    public float getFLOAT() { return FLOAT; }
    public double getDOUBLE() { return DOUBLE; }
    public Node getNODE() { return NODE; }
    public synchronized int[] getINTS() { return INTS; }

    static long sum;

    public static void note(long value) { sum = (sum ^ value) * 0x100000001b3L + (sum >>> 29); }
    public static void note(int value) { note((long) value); }
    public static void note(float value) { note(Float.floatToIntBits(value)); }
    public static void note(double value) { note(Double.doubleToLongBits(value)); }
    public static void note(Node node) { note(node == null ? -1 : node.INT + node.LONG); }
    public static void note(int[] array) { note(java.util.Arrays.hashCode(array)); }

    public static void caught(Throwable thrown) {
        note(thrown.toString().hashCode());
        note(thrown.getStackTrace()[0].getLineNumber());
    }

    /** Runs the programs P1 to P{count}, and prints what each came to. */
    public static void main(String[] args) throws Exception {
        for (int i = 1; i <= Integer.parseInt(args[0]); i++) {
            Runnable program = (Runnable) Class.forName("generated.P" + i).getConstructor().newInstance();
            program.run();
            program.run();
            System.out.println("P" + i + " " + sum);
            sum = 0;
        }
    }
}
