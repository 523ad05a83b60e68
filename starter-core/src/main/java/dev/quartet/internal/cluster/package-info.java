/**
 * Who belongs to the cluster, what time it is there, and how nodes wake each other.
 */
@NullMarked
package dev.quartet.internal.cluster;

import org.jspecify.annotations.NullMarked;
