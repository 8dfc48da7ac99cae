@echo off
setlocal
set "JAVA=java"
if defined JAVA_HOME set "JAVA=%JAVA_HOME%\bin\java"
set "ARCH=x86_64"
if "%PROCESSOR_ARCHITECTURE%"=="ARM64" set "ARCH=aarch64"
"%JAVA%" "-Dorg.sqlite.lib.path=%~dp0..\native\org\sqlite\native\Windows\%ARCH%" -XX:+UseSerialGC -XX:TieredStopAtLevel=1 --enable-native-access=ALL-UNNAMED -jar "%~dp0..\lib\keyturn.jar" %*
