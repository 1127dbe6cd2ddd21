import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.type.TypeFactory;
import java.io.InputStream;
import java.lang.reflect.Constructor;

/** A mapper that outlives the plug-ins remembers a class of each, and so its loader. */
public class Plugins {
    static final ObjectMapper mapper = new ObjectMapper();

    static class PluginLoader extends ClassLoader {
        Class<?> load(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length); // culprit
        }
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes;
        try (InputStream in = Plugins.class.getResourceAsStream("Report.class")) {
            bytes = in.readAllBytes();
        }
        for (int i = 0; i < 1500; i++) {
            Constructor<?> make = new PluginLoader().load(bytes).getConstructor();
            make.setAccessible(true);
            ObjectMapper own = mapper;
            if (args.length > 0) own = new ObjectMapper().setTypeFactory(TypeFactory.defaultInstance().withModifier(null));
            own.writeValueAsString(make.newInstance());
        }
    }
}

class Report {
    public int a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, b0, b1, b2, b3, b4, b5, b6, b7, b8, b9;

    public Report() {}
}
