package io.ebbfs.cli.monitoring;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import io.ebbfs.common.Daemon;
import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.status.Observed;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** The body of {@code /jmx}, which is JSON. */
public final class JmxPage {
  private JmxPage() {}

  /**
   * May block for a few seconds.
   *
   * @param qry a pattern of beans; all of them if it is null
   * @param get {@code BEAN::ATTRIBUTE}, which goes before {@code qry}
   */
  public static byte[] of(Daemon daemon, @Nullable String qry, @Nullable String get)
      throws EbbException {
    if (get == null) {
      return page(beans(daemon, Strings.nullToEmpty(qry)), attribute -> true);
    }
    List<String> parts = Splitter.on("::").splitToList(get);
    if (parts.size() != 2 || parts.contains("")) {
      throw new EbbException(INVALID_ARGUMENT, "'get' takes BEAN::ATTRIBUTE, and not '%s'.", get);
    }
    String attribute = parts.get(1);
    List<Bean> having =
        beans(daemon, parts.get(0)).stream().filter(bean -> bean.has(attribute)).toList();
    if (having.isEmpty()) {
      throw new EbbException(
          NOT_FOUND, "No bean '%s' has the attribute '%s'.", parts.get(0), attribute);
    }
    return page(having, attribute::equals);
  }

  private static List<Bean> beans(Daemon daemon, String query) throws EbbException {
    ObjectName pattern = pattern(query);
    List<Bean> all = new ArrayList<>(Jvm.beans());
    if (daemon instanceof Observed namenode) {
      all.addAll(new NamenodeBeans(daemon.address(), namenode.observatory()).all());
    }
    return all.stream().filter(bean -> bean.matches(pattern)).toList();
  }

  private static ObjectName pattern(String query) throws EbbException {
    try {
      return new ObjectName(query);
    } catch (MalformedObjectNameException e) {
      throw new EbbException(
              INVALID_ARGUMENT,
              "'%s' is no pattern of beans (%s); one is Hadoop:service=NameNode,name=*.",
              query,
              e.getMessage())
          .causedBy(e);
    }
  }

  private static byte[] page(List<Bean> beans, Predicate<String> attributes) throws EbbException {
    List<Map<String, Object>> read = new ArrayList<>();
    for (Bean bean : beans) {
      read.add(bean.read(attributes));
    }
    return JmxJson.page(Map.of("beans", read)).getBytes(UTF_8);
  }
}
