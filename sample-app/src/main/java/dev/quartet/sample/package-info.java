/**
 * A small shop whose background work runs on Quartet.
 */
@NullMarked
package dev.quartet.sample;

import org.jspecify.annotations.NullMarked;
