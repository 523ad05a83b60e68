/**
 * Background loops and text handling, which the other packages share.
 */
@NullMarked
package dev.quartet.internal.support;

import org.jspecify.annotations.NullMarked;
