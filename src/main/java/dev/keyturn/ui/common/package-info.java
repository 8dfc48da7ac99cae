/** This package has what the views share: text, background work, dialogs, small controls and the open workspace's state. */
@NullMarked
package dev.keyturn.ui.common;

import org.jspecify.annotations.NullMarked;
