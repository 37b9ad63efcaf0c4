package io.ebbfs.testcluster.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.Method;
import java.util.List;

/**
 * Runs each line of its input as Spark SQL, and prints the rows and then an empty line. Spark takes
 * its settings from system properties, and is called by reflection so that no build has to fetch
 * it.
 */
public final class SparkSql {
  private SparkSql() {}

  public static void main(String[] args) throws IOException, ReflectiveOperationException {
    Class<?> sessions = Class.forName("org.apache.spark.sql.SparkSession");
    Method sql = sessions.getMethod("sql", String.class);
    Object builder = sessions.getMethod("builder").invoke(null);
    try (Closeable session = (Closeable) call(builder, "getOrCreate")) {
      BufferedReader statements = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String statement; (statement = statements.readLine()) != null; ) {
        List<?> rows = (List<?>) call(sql.invoke(session, statement), "collectAsList");
        rows.forEach(System.out::println);
        System.out.println();
      }
    }
  }

  private static Object call(Object target, String method) throws ReflectiveOperationException {
    return target.getClass().getMethod(method).invoke(target);
  }
}
