import java.util.*;

public class FullList {
    static class Item {}

    public static void main(String[] args) {
        List<Item> list = new ArrayList<>();
        while (true) list.add(new Item());
    }
}
