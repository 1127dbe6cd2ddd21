// jars: byte-buddy
package programs;

import static net.bytebuddy.matcher.ElementMatchers.named;
import static support.Show.show;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.concurrent.Callable;
import java.util.function.IntSupplier;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.dynamic.loading.ClassLoadingStrategy;
import net.bytebuddy.implementation.FixedValue;
import net.bytebuddy.implementation.MethodDelegation;
import net.bytebuddy.implementation.bind.annotation.*;

/** Byte Buddy makes subclasses, delegates their methods and weaves advice. */
public class ByteBuddyClasses {
    public static class Greeter {
        public String greet(String name) { return "hello " + name; }
    }

    public static class Interceptor {
        @RuntimeType
        public static Object around(@Origin Method method, @AllArguments Object[] arguments, @SuperCall Callable<?> original)
                throws Exception {
            return method.getName() + "/" + arguments.length + " said " + original.call();
        }
    }

    public static class Louder {
        @Advice.OnMethodExit
        static void exit(@Advice.Return(readOnly = false) String result) {
            result = result.toUpperCase();
        }
    }

    public static void main(String[] args) throws Exception {
        ClassLoader loader = ByteBuddyClasses.class.getClassLoader();
        Greeter delegating = new ByteBuddy().subclass(Greeter.class).name("programs.Delegating")
            .method(named("greet")).intercept(MethodDelegation.to(Interceptor.class))
            .make().load(loader, ClassLoadingStrategy.UsingLookup.of(MethodHandles.lookup())).getLoaded().getConstructor().newInstance();
        show("delegated", delegating.getClass(), delegating.greet("you"));
        Greeter advised = new ByteBuddy().subclass(Greeter.class).method(named("greet")).intercept(Advice.to(Louder.class))
            .make().load(loader).getLoaded().getConstructor().newInstance();
        show("advised", advised.greet("you"));
        int sum = 0;
        for (int i = 0; i < 20; i++) {
            sum += new ByteBuddy().subclass(IntSupplier.class).method(named("getAsInt")).intercept(FixedValue.value(i * i))
                .make().load(loader).getLoaded().getConstructor().newInstance().getAsInt();
        }
        show("a loader each", sum);
    }
}
