// flags: -Xms20m -Xmx20m
package startup;

import java.util.ArrayList;
import java.util.List;

/** Fills a 20 MB heap to the error. */
public class FillHeap {
    public static void main(String[] args) {
        try {
            List<Object> list = new ArrayList<>();
            while (true) list.add(new FillHeap());
        } catch (OutOfMemoryError e) {
            System.out.println(e.getClass());
        }
    }
}
