package io.ebbfs.namenode.hosts;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.List;

/** Finds the IP addresses of a name. It may block, and is called from several threads at once. */
@FunctionalInterface
public interface Resolver {
  Resolver SYSTEM =
      name ->
          Arrays.stream(InetAddress.getAllByName(name)).map(InetAddress::getHostAddress).toList();

  List<String> addressesOf(String name) throws UnknownHostException;
}
