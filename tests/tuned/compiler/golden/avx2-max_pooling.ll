define i32 @max_pooling(i64 %task, ptr noalias %scratch, ptr noalias %tensor0, ptr noalias %tensor1) nounwind {
%v1 = alloca [1 x i64], align 64
%v4 = alloca [1 x i64], align 64
%v12 = alloca [8 x float], align 64
%v13 = alloca [1 x i64], align 64
%v69 = alloca [8 x float], align 64
store i64 0, ptr %v1, align 1
br label %v2
v2:
%v3 = load i64, ptr %v1, align 1
store i64 0, ptr %v4, align 1
br label %v5
v5:
%v6 = load i64, ptr %v4, align 1
%v7 = mul i64 %v6, 8
%v8 = udiv i64 %v3, 5
%v9 = urem i64 %v3, 5
%v10 = mul i64 %v9, 2
%v11 = sub i64 %v10, 1
store <8 x float> <float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000>, ptr %v12, align 1
store i64 0, ptr %v13, align 1
br label %v14
v14:
%v15 = load i64, ptr %v13, align 1
%v16 = add i64 %v11, %v15
%v17 = icmp sge i64 %v16, 0
%v18 = icmp slt i64 %v16, 9
%v19 = and i1 %v17, %v18
br i1 %v19, label %v20, label %v21
v20:
%v22 = icmp slt i64 -1, 0
%v23 = select i1 %v22, i64 0, i64 -1
%v24 = icmp slt i64 %v23, 0
%v25 = select i1 %v24, i64 %v23, i64 0
%v26 = mul i64 %v16, 24
%v27 = add i64 %v26, %v7
%v28 = getelementptr float, ptr %tensor0, i64 %v27
%v29 = load <8 x float>, ptr %v28, align 1
%v30 = icmp sge i64 -1, 0
%v31 = icmp slt i64 -1, 1
%v32 = and i1 %v30, %v31
%v33 = select i1 %v32, <8 x float> %v29, <8 x float> <float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000>
%v34 = load <8 x float>, ptr %v12, align 1
%v35 = fcmp une <8 x float> %v33, %v33
%v36 = fcmp olt <8 x float> %v34, %v33
%v37 = select <8 x i1> %v36, <8 x float> %v33, <8 x float> %v34
%v38 = select <8 x i1> %v35, <8 x float> %v33, <8 x float> %v37
store <8 x float> %v38, ptr %v12, align 1
%v39 = mul i64 %v16, 24
%v40 = add i64 %v39, %v7
%v41 = getelementptr float, ptr %tensor0, i64 %v40
%v42 = load <8 x float>, ptr %v41, align 1
%v43 = load <8 x float>, ptr %v12, align 1
%v44 = fcmp une <8 x float> %v42, %v42
%v45 = fcmp olt <8 x float> %v43, %v42
%v46 = select <8 x i1> %v45, <8 x float> %v42, <8 x float> %v43
%v47 = select <8 x i1> %v44, <8 x float> %v42, <8 x float> %v46
store <8 x float> %v47, ptr %v12, align 1
%v48 = icmp slt i64 1, 0
%v49 = select i1 %v48, i64 0, i64 1
%v50 = icmp slt i64 %v49, 0
%v51 = select i1 %v50, i64 %v49, i64 0
%v52 = mul i64 %v16, 24
%v53 = add i64 %v52, %v7
%v54 = getelementptr float, ptr %tensor0, i64 %v53
%v55 = load <8 x float>, ptr %v54, align 1
%v56 = icmp sge i64 1, 0
%v57 = icmp slt i64 1, 1
%v58 = and i1 %v56, %v57
%v59 = select i1 %v58, <8 x float> %v55, <8 x float> <float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000>
%v60 = load <8 x float>, ptr %v12, align 1
%v61 = fcmp une <8 x float> %v59, %v59
%v62 = fcmp olt <8 x float> %v60, %v59
%v63 = select <8 x i1> %v62, <8 x float> %v59, <8 x float> %v60
%v64 = select <8 x i1> %v61, <8 x float> %v59, <8 x float> %v63
store <8 x float> %v64, ptr %v12, align 1
br label %v21
v21:
%v65 = add i64 %v15, 1
store i64 %v65, ptr %v13, align 1
%v66 = icmp slt i64 %v65, 3
br i1 %v66, label %v14, label %v67, !llvm.loop !0
v67:
%v68 = load <8 x float>, ptr %v12, align 1
store <8 x float> %v68, ptr %v69, align 1
%v70 = load <8 x float>, ptr %v69, align 1
%v71 = mul i64 %v3, 24
%v72 = add i64 %v71, %v7
%v73 = getelementptr float, ptr %tensor1, i64 %v72
store <8 x float> %v70, ptr %v73, align 1
%v74 = add i64 %v6, 1
store i64 %v74, ptr %v4, align 1
%v75 = icmp slt i64 %v74, 3
br i1 %v75, label %v5, label %v76, !llvm.loop !1
v76:
%v77 = add i64 %v3, 1
store i64 %v77, ptr %v1, align 1
%v78 = icmp slt i64 %v77, 5
br i1 %v78, label %v2, label %v79, !llvm.loop !2
v79:
ret i32 0
}
!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!1 = distinct !{!1, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!2 = distinct !{!2, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
