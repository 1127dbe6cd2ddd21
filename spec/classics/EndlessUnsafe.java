import java.lang.reflect.Field;
import sun.misc.Unsafe;

public class EndlessUnsafe {
    public static void main(String[] args) throws Exception {
        Field field = Unsafe.class.getDeclaredFields()[0];
        field.setAccessible(true);
        Unsafe unsafe = (Unsafe) field.get(null);
        while (true) unsafe.allocateMemory(1024 * 1024);
    }
}
