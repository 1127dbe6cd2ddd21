// jars: sqlite-jdbc
package programs;

import static support.Show.fails;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.sqlite.Function;
import support.SampleDatabase;

/** SQLite through JNI, with a function that C calls back in Java. The library is on the default java.library.path. */
public class Sqlite {
    static class Reverse extends Function {
        @Override
        protected void xFunc() throws SQLException {
            if (value_text(0) == null) throw new SQLException("nothing to reverse");
            result(new StringBuilder(value_text(0)).reverse().toString());
        }
    }

    public static void main(String[] args) throws Exception {
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:shop.db")) {
            SampleDatabase.fill(connection, 20_000);
            SampleDatabase.report(connection);
            Function.create(connection, "backwards", new Reverse());
            SampleDatabase.query(connection, "select max(backwards(note)), x'00ff' from orders");
            fails("thrown through C", () -> SampleDatabase.query(connection, "select backwards(null)"));
        }
    }
}
