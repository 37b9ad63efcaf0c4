<?xml version="1.0"?>
<!-- FsShell does not start without this file. -->
<configuration/>
