package dev.keyturn.store;

import dev.keyturn.lab.Io;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** Works on a test's database behind Keyturn's back. */
public final class Sql {
    private Sql() {}

    static void run(Path file, String statements) {
        Io.get(() -> {
            try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + file);
                    Statement sql = connection.createStatement()) {
                return sql.executeUpdate(statements);
            }
        });
    }

    /** Returns the first column of each row. */
    static List<String> query(Path file, String query) {
        return Io.get(() -> {
            try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + file);
                    Statement sql = connection.createStatement();
                    ResultSet found = sql.executeQuery(query)) {
                List<String> all = new ArrayList<>();
                while (found.next()) {
                    all.add(found.getString(1));
                }
                return all;
            }
        });
    }

    public static List<String> dump(Path file) {
        return query(
                file,
                "SELECT hex(value) FROM manifest UNION ALL SELECT concat_ws(' ', position, tag, name, hex(value)) FROM rows");
    }
}
