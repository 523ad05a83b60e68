/**
 * Shipping quotes: an endpoint that hands its work to the cluster and waits for the
 * answer.
 */
@NullMarked
package dev.quartet.sample.shipping;

import org.jspecify.annotations.NullMarked;
