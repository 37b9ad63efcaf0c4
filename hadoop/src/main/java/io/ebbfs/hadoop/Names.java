package io.ebbfs.hadoop;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import java.net.URI;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Which of Hadoop's paths lie in one cluster, and what they are called there. */
final class Names {
  private final Cluster cluster;
  private final URI uri;
  private final Supplier<Configuration> conf;
  private final Path home;
  private volatile Path workingDirectory;

  Names(Cluster cluster, URI uri, Supplier<Configuration> conf) throws EbbException {
    this.cluster = cluster;
    this.uri = uri;
    this.conf = conf;
    this.home = new Path(Cluster.SCHEME, uri.getAuthority(), "/user/" + cluster.principal().user());
    this.workingDirectory = home;
  }

  Path home() {
    return home;
  }

  Path workingDirectory() {
    return workingDirectory;
  }

  void setWorkingDirectory(Path qualified) {
    workingDirectory = qualified;
  }

  /** Either namenode of a pair names the same files. */
  boolean holds(Path path) {
    URI given = path.toUri();
    String authority = given.getAuthority();
    if (given.getScheme() == null) {
      return authority == null || cluster.isNamedBy(authority);
    }
    if (!given.getScheme().equalsIgnoreCase(Cluster.SCHEME)) {
      return false;
    }
    if (authority == null) {
      URI defaultFs = FileSystem.getDefaultUri(conf.get());
      authority = Cluster.SCHEME.equals(defaultFs.getScheme()) ? defaultFs.getAuthority() : null;
    }
    return uri.getAuthority().equals(authority) || cluster.isNamedBy(authority);
  }

  void check(Path path) {
    if (!holds(path)) {
      throw new IllegalArgumentException("Wrong FS: " + path + ", expected: " + uri);
    }
  }

  EbbPath inEbb(Path path) throws EbbException {
    check(path);
    Path absolute = path.isUriPathAbsolute() ? path : new Path(workingDirectory, path);
    return EbbPath.of(absolute.toUri().getPath());
  }
}
