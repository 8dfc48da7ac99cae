# shellcheck shell=bash disable=SC2154
# The steps of installer/build that only Linux has.

# jpackage's launcher asks dpkg and rpm about itself at every start, so a script takes its place. The folder lib/share has
# what a package also puts under /usr.
furnish_image() {
    local share=$image/lib/share
    rm -r "$image/lib/libapplauncher.so" "$image"/lib/app/*.cfg
    sed "s|@OPTIONS@|${java_options[*]}|" installer/linux/keyturn >"$image/bin/keyturn"
    install -Dm644 -t "$share/applications" installer/linux/keyturn.desktop
    install -Dm644 -t "$share/icons/hicolor/256x256/apps" icons/keyturn.png
    install -Dm644 -t "$share/icons/hicolor/scalable/apps" icons/keyturn.svg
    install -Dm644 -t "$share/doc/keyturn" README.md "$work/runtime/THIRD-PARTY-NOTICES.txt"
    install -Dm644 -t "$share/doc/keyturn/docs" docs/*
    install -Dm644 -t "$image/lib/systemd/system" installer/systemd/*
    install -Dm644 -t "$share/keyturn" installer/prometheus/keyturn-alerts.yml
    mkdir -p "$share/man/man1" "$share/bash-completion/completions"
    "$image/bin/keyturn" manual | gzip -9n >"$share/man/man1/keyturn.1.gz"
    "$image/bin/keyturn" completion >"$share/bash-completion/completions/keyturn"
    chmod -R u+w,go+rX,go-w "$image"
}

# jpackage can put files only under /opt. The rest is added to its package, so that dpkg owns it and no script runs as root.
package_deb() {
    local root=$work/deb-root package glibc
    glibc=$(find "$image" -name '*.so' -exec objdump -T {} + | grep -o 'GLIBC_[0-9.]*' | sort -V | tail -1)
    mkdir "$work/settings"
    sed "s/@GLIBC@/${glibc#GLIBC_}/; s/APPLICATION_VERSION-APPLICATION_RELEASE/$version-1/" installer/settings/control >"$work/settings/control"
    DPKG_DEB_COMPRESSOR_TYPE=none jpackage --type deb "${settings[@]}" --dest "$work/deb"
    package=$(echo "$work"/deb/*.deb)
    dpkg-deb -R "$package" "$root"
    rm -f "$root"/DEBIAN/{pre,post}{inst,rm} "$root/opt/keyturn/share/doc/copyright"
    mkdir -p "$root/usr/bin" "$root/usr/lib"
    ln -s /opt/keyturn/bin/keyturn "$root/usr/bin/keyturn"
    cp -R "$image/lib/share" "$root/usr"
    cp -R "$image/lib/systemd" "$root/usr/lib"
    cp installer/third-party.txt "$root/usr/share/doc/keyturn/copyright"
    (cd "$root" && find opt usr -type f -exec md5sum {} + >DEBIAN/md5sums)
    XZ_DEFAULTS=-T0 dpkg-deb --root-owner-group -Zxz -z3 -b "$root" "$out/${package##*/}" >/dev/null
}
