<?xml version="1.0"?>
<x><g><r id="1"><a>1</a><a u='>'/></r></g>
<r>&lt;&#233;<![CDATA[</r>]]><!-- c --></r></x>

