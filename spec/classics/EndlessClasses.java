import net.sf.cglib.proxy.*;

public class EndlessClasses {
    static class Item {}

    public static void main(String[] args) {
        while (true) {
            Enhancer enhancer = new Enhancer();
            enhancer.setSuperclass(Item.class);
            enhancer.setUseCache(false);
            enhancer.setCallback((MethodInterceptor) (self, method, arguments, proxy) -> proxy.invokeSuper(self, arguments));
            enhancer.create();
        }
    }
}
