package io.ebbfs.namenode.hosts;

/** What a datanode registered with. */
public record HostIdentity(String name, String hostname, String ip, int port, String rack) {}
