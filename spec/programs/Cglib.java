// jars: cglib asm
// flags: --add-opens java.base/java.lang=ALL-UNNAMED
package programs;

import static support.Show.attempt;
import static support.Show.show;

import java.util.TreeMap;
import net.sf.cglib.beans.BeanMap;
import net.sf.cglib.proxy.Enhancer;
import net.sf.cglib.proxy.MethodInterceptor;

/** CGLib generates subclasses, a new one each time when its cache is off. */
public class Cglib {
    public static class Account {
        private long balance;

        public long getBalance() { return balance; }
        public void setBalance(long balance) { this.balance = balance; }

        public long withdraw(long amount) {
            if (amount > getBalance()) throw new IllegalStateException("overdrawn");
            return balance -= amount;
        }
    }

    static int intercepted;

    static Account enhance() {
        Enhancer enhancer = new Enhancer();
        enhancer.setSuperclass(Account.class);
        enhancer.setUseCache(false);
        enhancer.setCallback((MethodInterceptor) (object, method, arguments, proxy) -> {
            intercepted++;
            return proxy.invokeSuper(object, arguments);
        });
        return (Account) enhancer.create();
    }

    public static void main(String[] args) {
        long total = 0;
        for (int i = 0; i < 40; i++) {
            Account account = enhance();
            account.setBalance(100);
            total += account.withdraw(i);
        }
        show("enhanced", total, intercepted, enhance().getClass() == enhance().getClass());
        attempt("thrown", () -> enhance().withdraw(1));
        Account plain = new Account();
        BeanMap bean = BeanMap.create(plain);
        bean.put("balance", 7L);
        show("bean", new TreeMap<Object, Object>(bean), plain.getBalance());
    }
}
