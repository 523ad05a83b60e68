/**
 * What Quartet's own modules, such as the dashboard, use of a node. It is not for
 * applications, and may change in any release.
 */
@NullMarked
package dev.quartet.spi;

import org.jspecify.annotations.NullMarked;
