// jars: h2
// stress: 2003
package programs;

import java.sql.Connection;
import java.sql.DriverManager;
import support.SampleDatabase;

/** H2 fills a database on disk, closes it, and answers queries from the file. */
public class H2 {
    public static void main(String[] args) throws Exception {
        try (Connection connection = DriverManager.getConnection("jdbc:h2:./shop")) {
            SampleDatabase.fill(connection, 3000);
        }
        try (Connection connection = DriverManager.getConnection("jdbc:h2:./shop")) {
            SampleDatabase.report(connection);
        }
    }
}
