/** The one way in which a datanode changes files. */
@NullMarked
package io.ebbfs.datanode.files;

import org.jspecify.annotations.NullMarked;
