<!DOCTYPE x [<!ENTITY e "]>">]><x xmlns:p="u"><p:r><n xsi:nil="true"/>&e;</p:r></x>

