/** The service for clients: block reads and write pipelines. */
@NullMarked
package io.ebbfs.datanode.pipeline;

import org.jspecify.annotations.NullMarked;
