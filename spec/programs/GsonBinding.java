// jars: gson
package programs;

import static support.Show.attempt;
import static support.Show.show;

import com.google.gson.*;
import com.google.gson.annotations.SerializedName;
import com.google.gson.reflect.TypeToken;
import java.util.*;

/** Gson binds private fields, and makes objects that have no default constructor through Unsafe. */
public class GsonBinding {
    enum Colour { @SerializedName("r") RED, @SerializedName("b") BLACK }

    static class Tree<T> {
        private final T value;
        private final Colour colour;
        private final List<Tree<T>> children = new ArrayList<>();
        private transient int depth;

        Tree(T value, int depth) {
            this.value = value;
            this.depth = depth;
            colour = Colour.values()[depth % 2];
            for (int i = 0; i < depth; i++) children.add(new Tree<>(value, depth - 1));
        }
    }

    public static void main(String[] args) {
        Gson gson = new GsonBuilder().setPrettyPrinting().create();
        String json = gson.toJson(new Tree<>(new long[] {1, 1L << 50}, 6));
        Tree<long[]> tree = gson.fromJson(json, new TypeToken<Tree<long[]>>() {}.getType());
        show("round trip", json.length(), json.hashCode(), gson.toJson(tree).equals(json), tree.depth, tree.children.get(0).value);
        show("small", new Gson().toJson(new Tree<>("<树>", 1)), JsonParser.parseString("{a: [1, 2.5e3, null]}"));
        attempt("malformed", () -> gson.fromJson("{\"children\": [{]}", Tree.class));
    }
}
