Name: APPLICATION_PACKAGE
Version: APPLICATION_VERSION
Release: APPLICATION_RELEASE
Summary: APPLICATION_SUMMARY
License: APPLICATION_LICENSE_TYPE
Vendor: APPLICATION_VENDOR
AutoReqProv: no
Requires: glibc, libstdc++, zlib, gtk3, libXtst, dejavu-sans-fonts, dejavu-sans-mono-fonts
Recommends: ca-certificates, openssh-clients

# Stripping would change the runtime, and void its class archive.
%global __os_install_post %{nil}
%global _build_id_links none
%global _binary_payload w3.xzdio

%description
APPLICATION_DESCRIPTION

%install
mkdir -p %{buildroot}/opt %{buildroot}/usr/bin %{buildroot}/usr/lib
cp -R %{_sourcedir}/opt/keyturn %{buildroot}/opt
cp -R %{buildroot}/opt/keyturn/lib/share %{buildroot}/usr
cp -R %{buildroot}/opt/keyturn/lib/systemd %{buildroot}/usr/lib
ln -s ../../opt/keyturn/bin/keyturn %{buildroot}/usr/bin/keyturn

%files
/opt/keyturn
/usr/bin/keyturn
/usr/lib/systemd/system/*
/usr/share/applications/*
/usr/share/bash-completion/completions/*
/usr/share/doc/keyturn
/usr/share/icons/hicolor/*/apps/*
/usr/share/man/man1/*
