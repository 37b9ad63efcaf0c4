/** The gRPC services. They translate, and decide nothing. */
@NullMarked
package io.ebbfs.namenode.rpc;

import org.jspecify.annotations.NullMarked;
