// jars: jackson-core jackson-databind jackson-annotations
package programs;

import static support.Show.attempt;
import static support.Show.show;

import com.fasterxml.jackson.annotation.*;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.math.BigDecimal;
import java.util.*;

/** Jackson binds records and polymorphic types to JSON and back. */
public class Jackson {
    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
    @JsonSubTypes({@JsonSubTypes.Type(value = Card.class, name = "card"), @JsonSubTypes.Type(value = Cash.class, name = "cash")})
    interface Payment {}
    record Card(String number) implements Payment {}
    record Cash(BigDecimal given) implements Payment {}

    record Order(@JsonProperty("order_id") long id, List<String> items, Map<String, Double> prices, Payment payment) {}

    static Order order(int id) {
        return new Order(id, List.of("茶", "line\n" + id), new TreeMap<>(Map.of("net", id / 4.0, "tax", id / 32.0)),
            id % 2 == 0 ? new Card("no. " + id * 7919) : new Cash(BigDecimal.valueOf(id, 2)));
    }

    public static void main(String[] args) throws Exception {
        ObjectMapper mapper = new ObjectMapper();
        List<Order> orders = new ArrayList<>();
        for (int id = 0; id < 4000; id++) orders.add(order(id));
        byte[] json = mapper.writeValueAsBytes(orders);
        List<Order> read = mapper.readValue(json, new TypeReference<List<Order>>() {});
        show("round trip", json.length, Arrays.hashCode(json), read.equals(orders));
        JsonNode tree = mapper.readTree(json);
        show("tree", tree.findValues("tax").stream().mapToDouble(JsonNode::asDouble).sum(), tree.get(77).toPrettyString());
        attempt("wrong type", () -> mapper.readValue("{\"order_id\": []}", Order.class));
    }
}
