/** Has the commands for certificates and CAs. */
@NullMarked
package dev.keyturn.cli.cert;

import org.jspecify.annotations.NullMarked;
