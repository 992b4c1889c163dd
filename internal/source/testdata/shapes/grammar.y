%%
rule: ;
