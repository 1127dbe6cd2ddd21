public class StackOverflow {
    private int length = 1;

    void descend() {
        length++;
        descend();
    }

    public static void main(String[] args) {
        StackOverflow stack = new StackOverflow();
        try {
            stack.descend();
        } catch (Throwable e) {
            System.out.println("stack length: " + stack.length);
            throw e;
        }
    }
}
