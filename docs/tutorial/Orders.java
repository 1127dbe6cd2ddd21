import java.sql.*;
import java.util.*;

/** Answers questions about orders, and runs out of memory after a while. */
public class Orders {
    private final Connection connection;
    private final Map<String, PreparedStatement> prepared = new HashMap<>();

    Orders(Connection connection) throws SQLException {
        this.connection = connection;
        try (Statement statement = connection.createStatement()) {
            statement.execute("create table orders (id int primary key, total int)");
            statement.execute("insert into orders select x, x * 3 from system_range(1, 100)");
        }
    }

    PreparedStatement prepare(String sql) throws SQLException {
        PreparedStatement statement = prepared.get(sql);
        if (statement == null) prepared.put(sql, statement = connection.prepareStatement(sql));
        return statement;
    }

    int totalOf(int id) throws SQLException {
        try (ResultSet rows = prepare("select total from orders where id = " + id).executeQuery()) {
            return rows.next() ? rows.getInt(1) : 0;
        }
    }

    public static void main(String[] args) throws SQLException {
        Orders orders = new Orders(DriverManager.getConnection("jdbc:h2:mem:"));
        long sum = 0;
        for (int id = 1; id <= 20_000; id++) sum += orders.totalOf(id);
        System.out.println(sum);
    }
}
