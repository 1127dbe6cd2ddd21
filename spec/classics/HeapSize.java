public class HeapSize {
    public static void main(String[] args) {
        System.out.println("max = " + Runtime.getRuntime().maxMemory() / 1024.0 / 1024 + " MB");
        System.out.println("total = " + Runtime.getRuntime().totalMemory() / 1024.0 / 1024 + " MB");
    }
}
